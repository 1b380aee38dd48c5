// What LLVM has no C interface for. opsweep carries this file, and compiles it on demand against
// the installed LLVM (14 or later), as one of two things.

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/raw_ostream.h"

#ifdef OPSWEEP_RECORDS

// A TableGen backend. For each --kind=CLASS:FIELD:..., it prints a line for each record of that
// class: the class, the name, the file and line of the statement that made it, and the fields.
// Tabs separate the columns, and unit separators the items of a list or a dag.

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/TableGen/Error.h"
#include "llvm/TableGen/Main.h"
#include "llvm/TableGen/Record.h"

using namespace llvm;

static cl::list<std::string> kinds("kind");

static void printValue(raw_ostream &out, const Init *value)
{
    if (const auto *list = dyn_cast<ListInit>(value)) {
        for (const Init *item : *list)
            printValue(out << '\x1f', item);
    } else if (const auto *dag = dyn_cast<DagInit>(value)) {
        printValue(out, dag->getOperator());
        for (const Init *item : dag->getArgs())
            printValue(out << '\x1f', item);
    } else if (const auto *bits = dyn_cast<BitsInit>(value)) {
        for (unsigned i = bits->getNumBits(); i > 0; i--)
            printValue(out, bits->getBit(i - 1));
    } else if (!isa<UnsetInit>(value)) {
        for (char letter : value->getAsUnquotedString())
            out << (isPrint(letter) ? letter : ' ');
    }
}

static void printRecord(raw_ostream &out, const Record &record, ArrayRef<StringRef> columns)
{
    SMLoc place = record.getLoc().back();
    unsigned file = SrcMgr.FindBufferContainingLoc(place);
    out << columns.front() << '\t' << record.getName() << '\t'
        << sys::path::filename(SrcMgr.getMemoryBuffer(file)->getBufferIdentifier()) << '\t'
        << SrcMgr.FindLineNumber(place, file);
    for (StringRef field : columns.drop_front()) {
        out << '\t';
        if (const RecordVal *value = record.getValue(field))
            printValue(out, value->getValue());
    }
    out << '\n';
}

#if LLVM_VERSION_MAJOR >= 20
static bool printRecords(raw_ostream &out, const RecordKeeper &records)
#else
static bool printRecords(raw_ostream &out, RecordKeeper &records)
#endif
{
    for (StringRef kind : kinds) {
        SmallVector<StringRef> columns;
        kind.split(columns, ':');
        if (records.getClass(columns.front()))
            for (const Record *record : records.getAllDerivedDefinitions(columns.front()))
                printRecord(out, *record, columns);
    }
    return false;
}

int main(int count, char **arguments)
{
    cl::ParseCommandLineOptions(count, arguments);
    return TableGenMain(arguments[0], printRecords);
}

#else

// A library to preload into llvm-mca, which puts newly generated tables in place of libLLVM's.
// X86MCTargetDesc.cpp comes before this text, with its initialiser renamed.

#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

#include <dlfcn.h>
#include <iostream>
#include <sstream>

using namespace llvm;

static void printClass(const MCSchedModel &model, unsigned id)
{
#if defined(NDEBUG) && !defined(LLVM_ENABLE_DUMP)
    (void)model;
    outs() << id << '\n';
#elif LLVM_VERSION_MAJOR >= 21
    outs() << model.getSchedClassName(id) << '\n';
#else
    outs() << model.getSchedClassDesc(id)->Name << '\n';
#endif
}

// Answers each line of input, such as "SHL32ri EAX EAX i_0x3", with its scheduling class.
static void classify(const Target &target, const MCInstrInfo &instructions, const char *cpu)
{
#if LLVM_VERSION_MAJOR >= 22
    const Triple triple("x86_64");
#else
    const char *triple = "x86_64";
#endif
    std::unique_ptr<MCSubtargetInfo> subtarget(target.createMCSubtargetInfo(triple, cpu, ""));
    std::unique_ptr<MCRegisterInfo> registerInfo(target.createMCRegInfo(triple));
    const MCSchedModel &model = subtarget->getSchedModel();
    StringMap<unsigned> opcodes, registers;
    for (unsigned i = 0; i < instructions.getNumOpcodes(); i++)
        opcodes[instructions.getName(i)] = i;
    for (unsigned i = 1; i < registerInfo->getNumRegs(); i++)
        registers[registerInfo->getName(i)] = i;
    for (std::string line, word; std::getline(std::cin, line);) {
        std::istringstream words(line);
        MCInst instruction;
        words >> word;
        instruction.setOpcode(opcodes.lookup(word));
        while (words >> word)
            instruction.addOperand(word[0] == 'i'
                                       ? MCOperand::createImm(strtol(&word[2], nullptr, 0))
                                       : MCOperand::createReg(registers.lookup(word)));
        unsigned id = instructions.get(instruction.getOpcode()).getSchedClass();
        while (id && model.hasInstrSchedModel() && model.getSchedClassDesc(id)->isVariant())
            id = subtarget->resolveVariantSchedClass(id, &instruction, &instructions,
                                                     model.getProcessorID());
        if (model.hasInstrSchedModel())
            printClass(model, id);
    }
}

// libLLVM's assembler numbers the opcodes that the new tables are then asked about.
static bool haveSameOpcodes(const MCInstrInfo &left, const MCInstrInfo &right)
{
    bool same = left.getNumOpcodes() == right.getNumOpcodes();
    for (unsigned i = 0; same && i < left.getNumOpcodes(); i++)
        same = left.getName(i) == right.getName(i);
    return same;
}

#undef LLVMInitializeX86TargetMC
extern "C" __attribute__((visibility("default"))) void LLVMInitializeX86TargetMC()
{
    reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, __func__))();
    Triple triple;
    std::string problem;
    auto &target = const_cast<Target &>(*TargetRegistry::lookupTarget("x86-64", triple, problem));
    std::unique_ptr<MCInstrInfo> stock(target.createMCInstrInfo());
#ifndef __clang_analyzer__ // which sees this file alone
    TargetRegistry::RegisterMCInstrInfo(target, createX86MCInstrInfo);
    TargetRegistry::RegisterMCSubtargetInfo(target, X86_MC::createX86MCSubtargetInfo);
    TargetRegistry::RegisterMCInstrAnalysis(target, createX86MCInstrAnalysis);
#endif
    std::unique_ptr<MCInstrInfo> built(target.createMCInstrInfo());
    if (!haveSameOpcodes(*stock, *built)) {
        errs() << "error: the sources and the installed libLLVM have different opcodes\n";
        _Exit(EXIT_FAILURE);
    }
    if (const char *cpu = getenv("OPSWEEP_CLASSIFY")) {
        classify(target, *built, cpu);
        outs().flush();
        _Exit(EXIT_SUCCESS);
    }
}

#endif
