# Checks the rules of docs/development.md on who includes what. Takes isa-interface and then every C
# file of the product, by their paths from the root.

function fail(place, message) {
    print place ": " message
    has_failed = 1
}

function top(path) {
    sub(/\/.*/, "", path)
    return path
}

function is_x86(path) { return path ~ /(^|\/)x86\// }

# The first x86 header that a file leads to, or "".
function x86_reached(path,    i, found) {
    if (is_x86(path))
        return path
    if (!(path in reached)) {
        reached[path] = ""
        for (i = 1; i <= include_count[path] && found == ""; i++)
            found = x86_reached(includes[path, i])
        reached[path] = found
    }
    return reached[path]
}

BEGIN {
    below["support"] = ""
    below["schema"] = below["isa"] = "support"
    below["machine"] = "schema support"
    below["planner"] = below["collector"] = below["solver"] = below["reports"] = "machine schema isa support"
    below["cli"] = below["planner"] " planner collector solver reports"
    free_of_x86 = "^(support|schema|machine|solver|collector/perf)/"
}

FILENAME == ARGV[1] {
    for (i = 2; $1 !~ /^#/ && i <= NF; i++)
        unused[$1, $i] = interface[$1, $i] = FNR
    next
}

FNR == 1 {
    folder = top(FILENAME)
    if (!(folder in below))
        fail(FILENAME, "no rule says what " folder "/ may include")
}

/^#[ \t]*include[ \t]*"/ {
    split($0, parts, "\"")
    header = includes[FILENAME, ++include_count[FILENAME]] = parts[2]
    place = FILENAME ":" FNR
    if (header !~ /\// || header ~ /(^|\/)\.\.?\//)
        fail(place, "name " header " by its path from the root")
    else if (top(header) != folder && index(" " below[folder] " ", " " top(header) " ") == 0)
        fail(place, folder "/ may not include " top(header) "/")
    if (is_x86(header) && !is_x86(FILENAME)) {
        delete unused[header, folder]
        if (!((header, folder) in interface))
            fail(place, header " is x86's own; move this code to an x86/ folder, or see " ARGV[1])
    }
}

/^#[ \t]*include[ \t]*<sqlite3/ && folder != "schema" {
    fail(FILENAME ":" FNR, "only schema/ calls SQLite")
}

/^#[ \t]*include[ \t]*<(Zy|capstone)/ && folder != "isa" {
    fail(FILENAME ":" FNR, "only isa/ calls Zydis and Capstone")
}

!is_x86(FILENAME) && /^#[ \t]*include[ \t]*<([a-z0-9]*intrin|cpuid)\.h|__asm|(^|[^a-z_])asm( volatile)? *\(|__builtin_ia32/ {
    fail(FILENAME ":" FNR, "assembly and intrinsics belong in an x86/ folder")
}

END {
    for (i = 2; i < ARGC; i++)
        if (ARGV[i] ~ free_of_x86 && !is_x86(ARGV[i]) && x86_reached(ARGV[i]) != "")
            fail(ARGV[i], "this folder is free of x86, but the file leads to " x86_reached(ARGV[i]))
    for (pair in unused) {
        split(pair, parts, SUBSEP)
        fail(ARGV[1] ":" unused[pair], parts[2] "/ no longer needs " parts[1] "; take it off the list")
    }
    exit has_failed
}
