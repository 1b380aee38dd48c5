// A model for the opcodes of backend/, with the units and the figures that llvm-mca shows for znver3.
// Each kind of statement that a patch edits is here once.

def ToyModel : SchedMachineModel {
  // Not the IssueWidth = 1; of a comment.
  let IssueWidth = 6;
  let LoadLatency = 4;
}

let SchedModel = ToyModel in {
def Zn3ALU0 : ProcResource<1>;
def Zn3ALU1 : ProcResource<1>;
def Zn3ALU2 : ProcResource<1>;
def Zn3ALU3 : ProcResource<1>;
def Zn3BRU1 : ProcResource<1>;
def Zn3AGU0 : ProcResource<1>;
def Zn3AGU1 : ProcResource<1>;
def Zn3AGU2 : ProcResource<1>;
def Zn3ALU0123 : ProcResGroup<[Zn3ALU0, Zn3ALU1, Zn3ALU2, Zn3ALU3]>;
def Zn3ALU03 : ProcResGroup<[Zn3ALU0, Zn3ALU3]>;
def Zn3AGU012 : ProcResGroup<[Zn3AGU0, Zn3AGU1, Zn3AGU2]>;
def Zn3Int : ProcResGroup<[Zn3ALU0, Zn3ALU1, Zn3ALU2, Zn3ALU3, Zn3BRU1, // the last ones:
                           Zn3AGU0, Zn3AGU1, Zn3AGU2]> { let BufferSize = 96; }
foreach Name = ["FP0", "FP1", "FP2", "FP3", "FPSt"] in
def Zn3#Name : ProcResource<1>;
def Zn3FP45 : ProcResource<2>;
def Zn3LSU : ProcResource<3>;
let Super = Zn3LSU in
def Zn3Load : ProcResource<3>;
let Super = Zn3LSU in
def Zn3Store : ProcResource<2> {
  let BufferSize = 64;
}

multiclass ToyPair<X86FoldableSchedWrite Write, list<ProcResourceKind> Ports, int Lat,
                   list<int> Res = [1], int UOps = 1> {
  defm : X86WriteRes<Write, Ports, Lat, Res, UOps>;
  defm : X86WriteRes<Write.Folded, !listconcat([Zn3AGU012, Zn3Load], Ports),
                     !add(Lat, ToyModel.LoadLatency), !listconcat([1, 1], Res), UOps>;
}

def : ReadAdvance<ReadAfterLd, ToyModel.LoadLatency>;
defm : ToyPair<WriteALU, [Zn3ALU0123], 1>; // Simple operations.
defm : ToyPair<WriteCMOV, [Zn3ALU03], 1, [1], 1>;
defm : X86WriteRes<WriteLoad, [Zn3AGU012, Zn3Load], !add(ToyModel.LoadLatency, 1), [1, 1], 1>;
def : WriteRes<WriteLEA, [Zn3AGU012]>;

def ToyFree : SchedWriteRes<[]> {
  let Latency = 0;
}
def : InstRW<[ToyFree], (instrs MOV64rr)>;
def : IsOptimizableRegisterMove<[InstructionEquivalenceClass<[MOV64rr, MOV8rr], TruePred>]>;

def ToySub : SchedWriteRes<[Zn3ALU0123]> { let Latency = 1; }
def : InstRW<[ToySub], (instregex "SUB64rr")>;
def ToySubLd : SchedWriteRes<[Zn3AGU012, Zn3Load, Zn3ALU0123]> {
  let Latency = !add(ToyModel.LoadLatency, ToySub.Latency);
}
def : InstRW<[ToySubLd, ReadAfterLd], (instregex "(SUB|OR)64rm")>;

def ToyIdiom : SchedWriteVariant<[
  SchedVar<MCSchedPredicate<ZeroIdiomPredicate>, [ToyFree]>,
  SchedVar<NoSchedPred, [WriteALU]>
]>;
def : InstRW<[ToyIdiom], (instrs XOR32rr)>;
def : IsZeroIdiomFunction<[DepBreakingClass<[XOR32rr, SUB64rr], ZeroIdiomPredicate>]>;
} // SchedModel
