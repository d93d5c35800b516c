/* SPDX-License-Identifier: MIT */
/* Values as people type and read them. Errors name the text and what would be valid. */
#ifndef PP_PARSE_H
#define PP_PARSE_H

#include "util.h"

/* Returned by value, so that several can stand in one printf(). */
struct pp_text {
	char text[32];
};

/* "4096", "0x1000", "4k", "4KiB". Units are binary however they are spelled. */
int pp_parse_size(const char *text, uint64_t *size);

/* A decimal number in that range, which starts at 0 or above. */
int pp_parse_number(const char *text, int min, int max);

/* The index of @text in the NULL-terminated @names. */
int pp_parse_choice(const char *text, const char *const *names);

/* "0000:03:00.0" or "03:00.0", in either case, to the kernel's spelling. */
int pp_parse_pci_address(const char *text, struct pp_text *address);
/* The same as a question, which leaves peerprobe_error() alone. */
bool pp_is_pci_address(const char *text, struct pp_text *address);

/* Exact: "4 KiB", "4097 B". */
struct pp_text pp_size_text(uint64_t size);

/* Exact, for names, and as pp_parse_size() reads it: "4K", "4097". */
struct pp_text pp_size_word(uint64_t size);

#endif
