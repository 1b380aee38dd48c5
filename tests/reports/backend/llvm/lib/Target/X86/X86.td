// A few opcodes with the names, operands and classes that LLVM's x86 backend gives them, so that
// tests need no sources. It can be parsed, but not built.

include "llvm/Target/Target.td"

def FeatureX86_64 : SubtargetFeature<"64bit", "HasX86_64", "true", "">;
def FeatureAVX512 : SubtargetFeature<"avx512f", "X86SSELevel", "AVX512", "">;
def HasAVX512 : Predicate<"">;

foreach Name = ["RAX", "RDX", "RSP", "RIP", "AH", "BH", "CH", "DH", "EFLAGS"] in
  def ""#Name : Register<Name>;
foreach Name = ["GR32", "GR64", "CCR", "VK16", "FR32", "VR64", "VR128", "VR128X", "VR256X", "VR512"] in
  def ""#Name : RegisterClass<"X86", [i64], 64, (add RAX)>;
def memory : Operand<i64> { let MIOperandInfo = (ops GR64, i8imm, GR64, i32imm, GR64); }
def ccode : Operand<i8> { let OperandType = "OPERAND_COND_CODE"; }

include "X86Schedule.td"

class Op<string Code, string Syntax, dag Outs, dag Ins, list<SchedReadWrite> List> : Instruction {
  string Form = "Encoded";
  string Opcode = Code;
  bit hasLockPrefix = 0;
  let AsmString = Syntax;
  let OutOperandList = Outs;
  let InOperandList = Ins;
  let SchedRW = List;
}

let Defs = [EFLAGS] in {
  foreach Name = ["ADD", "AND", "OR", "SUB"] in {
    def ""#Name#64rr : Op<Name#"r", Name, (outs GR64), (ins GR64, GR64), [WriteALU]>;
    def ""#Name#64rm : Op<Name#"m", Name, (outs GR64), (ins GR64, memory), [WriteALULd, ReadAfterLd]>;
  }
  def SUB64rr_REV : Op<"reversed", "SUB", (outs GR64), (ins GR64, GR64), [WriteALU]>;
  def XOR32rr : Op<"31", "xor", (outs GR32), (ins GR32, GR32), [WriteALU]>;
  def ADD64mr : Op<"01", "add", (outs), (ins memory, GR64), [WriteALURMW]>;
  let hasLockPrefix = 1 in
  def LOCK_ADD64mr : Op<"01", "add", (outs), (ins memory, GR64), [WriteALURMW]>;
}
let Uses = [EFLAGS] in
def CMOV64rr : Op<"40", "cmov", (outs GR64), (ins GR64, GR64, ccode), [WriteCMOV]>;
let Uses = [EFLAGS] in
def CMOV64rm : Op<"40m", "cmov", (outs GR64), (ins GR64, memory, ccode), [WriteCMOVLd, ReadAfterLd]>;
let Defs = [RAX, RDX, EFLAGS], Uses = [RAX, RDX] in
def DIV64r : Op<"f7", "div", (outs), (ins GR64), [WriteDiv64]>;
let Defs = [RSP], Uses = [RSP] in
def POP64r : Op<"58", "pop", (outs GR64), (ins), [WriteLoad]>;
def MOV32rm : Op<"8b", "mov", (outs GR32), (ins memory), [WriteLoad]>;
def MOV64rm : Op<"8bw", "mov", (outs GR64), (ins memory), [WriteLoad]>;
foreach Name = ["MOVSX32rm8", "MOVSX32rm16", "MOVZX32rm8", "MOVZX32rm16"] in
  def ""#Name : Op<Name, Name, (outs GR32), (ins memory), [WriteLoad]>;
def MOV8rr : Op<"88", "mov", (outs GR32), (ins GR32), [WriteALU]>;
def STD : Op<"fd", "std", (outs), (ins), [WriteSystem]>;
def MOV64rr : Op<"89", "mov", (outs GR64), (ins GR64), [WriteMove]>;
def LEA64r : Op<"8d", "lea", (outs GR64), (ins memory), [WriteLEA]>;
def CPUID : Op<"a2", "cpuid", (outs), (ins), [WriteSystem]>;
def LOCK_PREFIX : Op<"f0", "lock", (outs), (ins), [WriteMicrocoded]>;
def SQRTSSr_Int : Op<"51", "sqrtss", (outs VR128), (ins VR128, VR128), [WriteFSqrt]>;
def SQRTSSr : Op<"51", "sqrtss", (outs FR32), (ins FR32), [WriteFAddY]>;
let Predicates = [HasAVX512] in {
  def VADDPSZrm : Op<"58z", "vaddps", (outs VR512), (ins VR512, memory), [WriteFAddZLd, ReadAfterVecLd]>;
  def VADDPSZrmkz : Op<"58kz", "vaddps", (outs VR512), (ins VK16, VR512, memory),
                       [WriteFAddZLd, ReadAfterVecLd]>;
  def VADDPSZrmk : Op<"58k", "vaddps", (outs VR512), (ins VR512, VK16, VR512, memory),
                      [WriteFAddZLd, ReadAfterVecLd]>;
}

include "X86ScheduleToy.td"

def : ProcessorModel<"znver3", ToyModel, [FeatureX86_64]>;
def : ProcessorModel<"sibling", ToyModel, [FeatureX86_64]>;
def : ProcessorModel<"x86-64", GenericModel, [FeatureX86_64]>;

def : PfmIssueCounter<"ToyALU0", "event">;
def : PfmIssueCounter<"ToyPipes", "event">;
