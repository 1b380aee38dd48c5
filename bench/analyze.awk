# The report of bench/analyze. Blocks count if they were measured and llvm-mca has a figure for them.
function field(name) { return $column[name] }
function distance(predicted, cycles) { return 100 * (predicted > cycles ? predicted - cycles : cycles - predicted) / cycles }

FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
$1 == "name" || $1 == "line" { next }
FILENAME == "measured.csv" && field("cycles") != "" { cycles[field("name")] = field("cycles") }
FILENAME == "mca.csv" && field("error_percent") != "" { mca[field("name")] = field("predicted") }
FILENAME == "predicted.csv" {
    rows++
    name = field("name")
    if (!(name in mca && name in cycles))
        next
    # A block without a prediction is wholly wrong.
    error = distance(field("predicted") + 0, cycles[name])
    class = field("bottleneck") ~ /^ports/ ? "ports" : field("bottleneck")
    blocks++; errors += error; mca_errors += distance(mca[name], cycles[name])
    class_blocks[class]++; class_errors[class] += error
}
FILENAME == "loops.csv" && field("cycles") != "" && $0 !~ /data decides/ {
    error = distance(field("predicted") + 0, field("cycles"))
    loops++; near += error <= 10; loop_errors += error
}

END {
    printf "mean error %.2f%% on %d blocks (goal 3%%)\n", errors / blocks, blocks
    for (class in class_blocks)
        printf "  %-20s %5d blocks, %5.2f%%\n", class == "" ? "no prediction" : class, class_blocks[class],
               class_errors[class] / class_blocks[class] | "sort"
    close("sort")
    printf "that is %.3f of llvm-mca's %.1f%% (goal 0.2)\n", errors / mca_errors, mca_errors / blocks
    printf "%.1f%% of %d loops with predictable branches within 10%% (goal 90%%), mean error %.1f%%\n",
           100 * near / loops, loops, loop_errors / loops
    speed = rows / own / (regions / theirs)
    printf "%.0f blocks a second, %.1f times llvm-mca's %.0f (goal 10)\n", rows / own, speed, regions / theirs
    exit !(errors <= 3 * blocks && 5 * errors <= mca_errors && near >= 0.9 * loops && speed >= 10)
}
