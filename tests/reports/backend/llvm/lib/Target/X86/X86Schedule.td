def ReadAfterLd : SchedRead;
def ReadAfterVecLd : SchedRead;

multiclass X86WriteRes<SchedWrite Write, list<ProcResourceKind> Ports, int Lat, list<int> Res,
                       int UOps> {
  let Latency = Lat, ReleaseAtCycles = Res, NumMicroOps = UOps in
  def : WriteRes<Write, Ports>;
}
class X86FoldableSchedWrite<SchedWrite WithLoad> : SchedWrite { SchedWrite Folded = WithLoad; }
multiclass Pair {
  def Ld : SchedWrite;
  def NAME : X86FoldableSchedWrite<!cast<SchedWrite>(NAME#"Ld")>;
}
multiclass X86WriteResUnsupported<SchedWrite Write> {
  let Unsupported = 1 in def : WriteRes<Write, []>;
}

def WriteRMW : SchedWrite;
def WriteLoad : SchedWrite;
def WriteMove : SchedWrite;
def WriteLEA : SchedWrite;
def WriteZero : SchedWrite;
def WriteNop : SchedWrite;
def WriteEMMS : SchedWrite;
def WriteSystem : SchedWrite;
def WriteMicrocoded : SchedWrite;
defm WriteALU : Pair;
defm WriteCMOV : Pair;
defm WriteDiv64 : Pair;
defm WriteFSqrt : Pair;
defm WriteFAddY : Pair;
defm WriteFAddZ : Pair;
def WriteALURMW : WriteSequence<[WriteALULd, WriteRMW]>;

def ZeroIdiomPredicate : CheckSameRegOperand<1, 2>;
def GenericModel : SchedMachineModel;
