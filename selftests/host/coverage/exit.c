// SPDX-License-Identifier: GPL-2.0
/* The harness ends each case with _exit(), which would lose its counters. */

/* checkpatch: SPACING,FUNCTION_ARGUMENTS, since it cannot parse assembler names. */
void dump_counters(void) __asm__("__gcov_dump");
void real_exit(int status) __asm__("__real__exit") __attribute__((noreturn));
void exit_with_counters(int status) __asm__("__wrap__exit");

void exit_with_counters(int status)
{
	dump_counters();
	real_exit(status);
}
