# shellcheck shell=bash disable=SC2034 # the benchmarks use the variables
# Sourced by every benchmark. Sets root, opsweep, llvm (its tools' folder), cpus (those allowed) and
# scratch (an empty folder).
# The folder and any background jobs go when the benchmark ends.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
opsweep=${OPSWEEP:-$root/build/opsweep}
[[ -n ${OPSWEEP-} ]] || "$root/scripts/build" build opsweep
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill -9 2>/dev/null; rm -rf "$scratch"' EXIT

cpus=()
for range in $(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status | tr , ' '); do
    mapfile -t -O "${#cpus[@]}" cpus < <(seq "${range%-*}" "${range#*-}")
done

llvm=${LLVM_BIN:-$(printf '%s\n' /usr/lib/llvm-*/bin | sort -V | tail -1)}
