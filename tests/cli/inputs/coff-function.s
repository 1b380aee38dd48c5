# In the manner of clang-cl. check traps unless it finds its data.
	.text
	.def	@feat.00;
	.scl	3;
	.type	0;
	.endef
.set @feat.00, 0
	.intel_syntax noprefix
	.def	"?check@@YAXXZ";
	.scl	2;
	.type	32;
	.endef
	.globl	__real@4008000000000000
	.section	.rdata,"dr",discard,__real@4008000000000000
__real@4008000000000000:
	.quad	0x4008000000000000
	.text
	.globl	"?check@@YAXXZ"
"?check@@YAXXZ":
.seh_proc "?check@@YAXXZ"
	.seh_endprologue
	cvttsd2si	eax, qword ptr [rip + __real@4008000000000000]
	add	eax, dword ptr [rip + zeros+60]
	cmp	eax, 3
	jne	.LBB0_2
	ret
.LBB0_2:
	ud2
	.seh_endproc
	.lcomm	zeros,64,16
	.addrsig
