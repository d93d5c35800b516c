/* SPDX-License-Identifier: GPL-2.0 */
/* Lets clang-tidy read kernel headers that were configured for a newer gcc. */
#include <linux/kconfig.h>

#undef CONFIG_CC_HAS_ASM_GOTO_OUTPUT
#undef CONFIG_CC_HAS_ASM_GOTO_TIED_OUTPUT
#undef CONFIG_CC_HAS_ASSUME
#undef CONFIG_CC_HAS_COUNTED_BY
#undef CONFIG_CC_HAS_COUNTED_BY_PTR
#undef CONFIG_CC_HAS_MULTIDIMENSIONAL_NONSTRING
#undef CONFIG_CC_HAS_NAMED_AS
#undef CONFIG_USE_X86_SEG_SUPPORT

#include <linux/compiler_types.h>
