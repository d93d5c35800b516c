/* SPDX-License-Identifier: MIT */
/* Values as people type and read them. Errors name the text and what would be valid. */
#ifndef PP_PARSE_H
#define PP_PARSE_H

#include "util.h"

#define PP_LIST_SIZE 4096

/* Returned by value, so that several can stand in one printf(). */
struct pp_text {
	char text[32];
};

/* "4096", "0x1000", "4k", "4KiB". Units are binary however they are spelled. */
int pp_parse_size(const char *text, uint64_t *size);

/* Up to 64 bits, in hex with 0x. */
int pp_parse_address(const char *text, uint64_t *address);

/**
 * pp_expand_ranges() - spell out the ranges in a comma-separated list of sizes
 * @list: "4K..32K" or "4K-32K" doubles, and "0..12K:4K" steps; both include their ends
 * @expanded: the list without ranges and spaces. Other words are left for the caller to judge
 *
 * Return: 0; -EINVAL for a bad range, or for what has two readings, as "65,536" and "4-64K" do;
 * or -E2BIG if @expanded would be too long.
 */
int pp_expand_ranges(const char *list, char expanded[PP_LIST_SIZE]);

/* "30s", "10m", "8h", "1h30m", "1.5 hours". A number without a unit is refused. */
int pp_parse_duration(const char *text, uint64_t *ns);

/* Below 2^63, in decimal or in hex with 0x. */
int pp_parse_seed(const char *text, uint64_t *seed);

/* A decimal number in that range, which starts at 0 or above. */
int pp_parse_number(const char *text, int min, int max);

/* The index of @text in the NULL-terminated @names. */
int pp_parse_choice(const char *text, const char *const *names);

/* "0000:03:00.0" or "03:00.0", in either case, to the kernel's spelling. */
int pp_parse_pci_address(const char *text, struct pp_text *address);
/* The same as a question, which leaves peerprobe_error() alone. */
bool pp_is_pci_address(const char *text, struct pp_text *address);
/* As strcmp(), for two addresses in the kernel's spelling. */
int pp_pci_compare(const char *a, const char *b);

/* Exact: "4 KiB", "4097 B". */
struct pp_text pp_size_text(uint64_t size);

/* To the second: "0:07", "8:00:00". */
struct pp_text pp_clock_text(uint64_t ns);

/* Exact, for names, and as pp_parse_size() reads it: "4K", "4097". */
struct pp_text pp_size_word(uint64_t size);

#endif
