/* SPDX-License-Identifier: MIT */
/* Small things that every part of the library uses. */
#ifndef PP_UTIL_H
#define PP_UTIL_H

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <peerprobe.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

#define PP_PRINTF(string, first) __attribute__((format(printf, string, first)))

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define PP_PAGE (4 * KIB)
#define PP_NS_PER_SECOND 1000000000
#define PP_LINUX(major, minor) ((major) << 8 | (minor))

/* A number that may be unknown. */
struct pp_optional {
	bool known;
	int64_t value;
};

#define pp_known(number) ((struct pp_optional){ true, (int64_t)(number) })

static inline uint64_t pp_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t pp_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t pp_round_up(uint64_t size, uint64_t unit)
{
	return (size + unit - 1) / unit * unit;
}

/* Set the message for peerprobe_error(). The arguments may include the previous one. */
PP_PRINTF(1, 2) void pp_set_error(const char *format, ...);

/* Set the message and evaluate to @err, a negative errno. */
#define pp_fail(err, ...)                  \
	({                                 \
		int failure_ = (err);      \
		pp_set_error(__VA_ARGS__); \
		failure_;                  \
	})
#define pp_no_memory() pp_fail(-ENOMEM, "out of memory")
#define pp_no_fds() pp_fail(-EMFILE, "out of file descriptors; raise 'ulimit -n'")

/* Add to the string in @text, cutting it short where @size ends. */
PP_PRINTF(3, 4) void pp_append(char *text, size_t size, const char *format, ...);

/* On a clock that is never set. Safe in a signal handler. */
uint64_t pp_now_ns(void);

bool pp_path_within(const char *path, const char *directory);

#endif
