#include "reports/export/formats.h"

const struct export_format export_formats[] = {
    {"csv", "one row for each CPU and form", export_csv},
    {"json", "the same, with each latency, throughput and port set", export_json},
    {"uops-xml", "the shape of uops.info's instructions.xml", export_uops_xml},
    {"llvm-model", "a whole scheduling model, in place of the CPU's .td file", export_llvm_model,
     EXPORT_HAS_NO_SCOPE | EXPORT_NEEDS_LLVM_SRC | EXPORT_TAKES_MCPU | EXPORT_TAKES_LLVM_BIN},
    {"tablegen", "suggested records for the findings of `opsweep compare`", export_tablegen,
     EXPORT_HAS_NO_SCOPE},
    {"exegesis", "llvm-exegesis's YAML, for one --mode", export_exegesis,
     EXPORT_TAKES_MODE | EXPORT_TAKES_MCPU | EXPORT_TAKES_LLVM_BIN},
    {0},
};
