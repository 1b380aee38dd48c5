## In the manner of clang for macOS. _check traps unless it finds its data.
	.section	__TEXT,__text,regular,pure_instructions
	.build_version macos, 12, 0
	.section	__TEXT,__literal8,8byte_literals
	.p2align	3
LCPI0_0:
	.quad	0x4008000000000000              ## double 3
	.section	__TEXT,__text,regular,pure_instructions
	.globl	_check
_check:                                 ## @check
	.cfi_startproc
	leaq	LJTI0_0(%rip), %rcx
	movslq	4(%rcx), %rax
	addq	%rcx, %rax
	jmpq	*%rax
LBB0_1:
	ud2
LBB0_2:
	cvttsd2si	LCPI0_0(%rip), %eax
	movq	_seven@GOTPCREL(%rip), %rcx
	addl	(%rcx), %eax
	addl	_zeros+60(%rip), %eax
	cmpl	$10, %eax
	jne	LBB0_1
	retq
	.cfi_endproc
	.p2align	2, 0x90
	.data_region jt32
.set L0_0_set_1, LBB0_1-LJTI0_0
.set L0_0_set_2, LBB0_2-LJTI0_0
LJTI0_0:
	.long	L0_0_set_1
	.long	L0_0_set_2
	.end_data_region
	.globl	__Z6squarei
	.p2align	4, 0x90
__Z6squarei:
	imull	%edi, %edi
	retq
.zerofill __DATA,__bss,_zeros,64,4
	.section	__DATA,__data
_seven:
	.long	7
.subsections_via_symbols
