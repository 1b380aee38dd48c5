#include "reports/export/formats.h"

const struct export_format export_formats[] = {
    {"csv", "one row for each CPU and form", export_csv},
    {"json", "the same, with each latency, throughput and port set", export_json},
    {"uops-xml", "the shape of uops.info's instructions.xml", export_uops_xml},
    {"llvm-model", "a whole scheduling model, in place of the CPU's .td file", export_llvm_model,
     EXPORT_HAS_NO_SCOPE | EXPORT_NEEDS_LLVM_SRC | EXPORT_TAKES_MCPU | EXPORT_TAKES_LLVM_BIN},
    {"llvm-patch", "a diff that mends the findings of `opsweep compare`", export_llvm_patch,
     EXPORT_HAS_NO_SCOPE | EXPORT_NEEDS_LLVM_SRC | EXPORT_TAKES_LLVM_BIN | EXPORT_TAKES_FINDINGS},
    {"tablegen", "records for those findings; with --llvm-src, the patched file", export_tablegen,
     EXPORT_HAS_NO_SCOPE | EXPORT_TAKES_LLVM_SRC | EXPORT_TAKES_LLVM_BIN | EXPORT_TAKES_FINDINGS},
    {"exegesis", "llvm-exegesis's YAML, for one --mode", export_exegesis,
     EXPORT_TAKES_MODE | EXPORT_TAKES_MCPU | EXPORT_TAKES_LLVM_BIN},
    {0},
};
