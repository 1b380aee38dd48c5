; Listing in the manner of cl /FA. The function traps unless it finds its data.
include listing.inc
INCLUDELIB OLDNAMES
PUBLIC	?check@@YAHXZ
EXTRN	__ImageBase:BYTE
_DATA	SEGMENT
?table@@3PAHA DD 01H			; table
	DD	02H, 0aH
	ORG $+4
zeros	DD	04H DUP (?)
text	DB	'a;b', 00H
_DATA	ENDS
pdata	SEGMENT
$pdata$?check@@YAHXZ DD imagerel $LN3
	DD	imagerel $LN3+40
pdata	ENDS
CONST	SEGMENT
__real@40400000 DD 040400000r		; 3
CONST	ENDS
_TEXT	SEGMENT
i$ = 8
?check@@YAHXZ PROC			; check, COMDAT
$LN3:
	mov	DWORD PTR i$[rsp], 1	; nop
	movsxd	rax, DWORD PTR i$[rsp]
	lea	r8, OFFSET FLAT:__ImageBase
	mov	ecx, DWORD PTR $LN9@check[r8+rax*4]
	add	rcx, r8
	jmp	rcx
$LN4@check:
	ud2
	npad	3
$LN5@check:
	lea	rcx, OFFSET FLAT:?table@@3PAHA
	cvttss2si edx, DWORD PTR __real@40400000
	add	edx, DWORD PTR [rcx+8]
	add	edx, DWORD PTR zeros+12
	add	dl, BYTE PTR text+1
	cmp	edx, 72			; 00000048H
	jne	SHORT $LN4@check
	ret	0
	npad	1
$LN9@check:
	DD	$LN4@check
	DD	$LN5@check
?check@@YAHXZ ENDP
x$ = 8
int square(int) PROC			; square
$LN3:
	imul	ecx, ecx
	ret	0
int square(int) ENDP
_TEXT	ENDS
END
