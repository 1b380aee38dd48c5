def ToyModel : SchedMachineModel;
let SchedModel = ToyModel in {
def ToyALU0 : ProcResource<1>;
def ToyPipes : ProcResource<3>;
let Super = ToyPipes in
def ToyLoad : ProcResource<2> { let BufferSize = 40; }
def ToyAny : ProcResGroup<[ToyALU0, ToyPipes]>;

def : ReadAdvance<ReadAfterLd, 77>;
defm : X86WriteRes<WriteALU, [ToyALU0, ToyAny], 77, [2, 3], 4>;
defm : X86WriteResUnsupported<WriteEMMS>;

def ToyFree : SchedWriteRes<[]>;
def ToyIdiom : SchedWriteVariant<[
  SchedVar<MCSchedPredicate<ZeroIdiomPredicate>, [ToyFree]>,
  SchedVar<NoSchedPred, [WriteALU]>
]>;
def : InstRW<[ToyIdiom], (instrs XOR32rr)>;
def : InstRW<[WriteALU, ReadAfterLd], (instregex "^SUB64rr", "(AND|OR)64rm$", "LEAX?64r|POP")>;
}
