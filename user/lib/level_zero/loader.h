/* SPDX-License-Identifier: MIT */
/*
 * The Level Zero loader, opened at run time: a program that brings its own
 * loader keeps it, and a machine without one gets a message, not a link error.
 */
#ifndef PP_LEVEL_ZERO_LOADER_H
#define PP_LEVEL_ZERO_LOADER_H

#include "base/gpu_stack.h"
#include "fd_watch.h"

#ifdef PP_NO_LEVEL_ZERO
/* Enough for the files that only pass handles on. no_level_zero.c has the functions. */
/* checkpatch: NEW_TYPEDEFS, since these are Level Zero's names. */
typedef struct _ze_context_handle_t *ze_context_handle_t;
typedef struct _ze_device_handle_t *ze_device_handle_t;
typedef struct _ze_driver_handle_t *ze_driver_handle_t;
typedef void *ze_command_queue_handle_t, *ze_command_list_handle_t;
typedef int ze_result_t;
typedef struct {
	char data[64];
} ze_ipc_mem_handle_t;
#else
#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_api.h>

/* Valid once pp_ze_load() has succeeded. */
extern struct pp_ze_functions {
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE,SPACING, since it is a member. */
#define FUNCTION(name) typeof(&name) name /* NOLINT(bugprone-macro-parentheses) */
#include "functions.h"
#undef FUNCTION
} pp_ze;
#endif

/* Find the functions, without initialising anything. */
int pp_ze_load(void);

/* @runtime_version is that of a GPU that did open, or NULL. */
void pp_ze_read_stack(struct pp_gpu_stack *stack, const char *runtime_version);

/* As pp_ze_load(), for a public function that was given @context. */
int pp_ze_need_context(ze_context_handle_t context);

/* The driver's own handle, for calls that bypass the loader. */
void *pp_ze_native_context(ze_context_handle_t context);

/* The driver takes an IPC handle by value. */
static inline ze_ipc_mem_handle_t pp_ze_handle(const char *bytes)
{
	return *(const ze_ipc_mem_handle_t *)bytes;
}

/* zeMemPutIpcHandle(), or -EOPNOTSUPP before API 1.6. Sets no message. */
int pp_ze_put_handle(ze_context_handle_t context, const char *handle);

/* Does the driver keep an IPC handle for this fd of its own? False before API 1.6. */
bool pp_ze_has_handle(ze_context_handle_t context, uint64_t fd);

/* A function that only newer loaders have, or NULL. */
void *pp_ze_optional(const char *name);

/* The one place that initialises Level Zero. Returns how many drivers it stored, at least 1. */
int pp_ze_init(ze_driver_handle_t *drivers, uint32_t capacity);

/* Every call into the runtime goes through this, or its fds would be taken for ours. */
#define pp_ze_watched(name, call)           \
	({                                  \
		const char *name_ = (name); \
		ze_result_t result_;        \
		pp_fd_watch_enter(name_);   \
		result_ = (call);           \
		pp_fd_watch_leave(name_);   \
		result_;                    \
	})
#define pp_ze_try(function, ...) pp_ze_watched(#function, pp_ze.function(__VA_ARGS__))

/* 0 for success; otherwise an errno, with a message that names @call. */
int pp_ze_check(ze_result_t result, const char *call);
#define pp_ze_call(function, ...) pp_ze_check(pp_ze_try(function, __VA_ARGS__), #function)

struct pp_text pp_ze_loader_version(void);
struct pp_text pp_ze_driver_version(ze_driver_handle_t driver);
struct pp_text pp_ze_pci_address(ze_device_handle_t device);

#endif
