// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "symbols.h"

static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo,
					  .section_address = dwfl_offline_section_address };

void symbols_init(struct symbols *symbols, const struct pp_trace_sites *sites)
{
	*symbols = (struct symbols){ sites, pp_new_object() };
	/* Or libdw would send build ids to a server, and wait for its answer. */
	unsetenv("DEBUGINFOD_URLS");
}

void symbols_fini(struct symbols *symbols)
{
	for (size_t i = 0; i < ARRAY_SIZE(symbols->files); i++)
		if (symbols->files[i].session)
			dwfl_end(symbols->files[i].session);
	json_object_put(symbols->described);
}

/* The traced program could have written anything in the log. */
static struct pp_trace_object object_of(const struct symbols *symbols, uint64_t number)
{
	struct pp_trace_object object = symbols->sites->objects[(number - 1) % PP_TRACE_OBJECTS];

	object.path[sizeof(object.path) - 1] = '\0';
	object.build_id_size = pp_min(object.build_id_size, sizeof(object.build_id));
	return object;
}

/* The file may have been rebuilt while the program ran, and would then give wrong names. */
static bool is_same_build(Dwfl_Module *module, const struct pp_trace_object *object)
{
	const unsigned char *id;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &id, &address);

	return size >= object->build_id_size &&
	       (!size || !memcmp(id, object->build_id, object->build_id_size));
}

static Dwfl_Module *module_of(struct symbols *symbols, uint64_t number)
{
	struct symbol_file *file = &symbols->files[(number - 1) % PP_TRACE_OBJECTS];
	struct pp_trace_object object = object_of(symbols, number);
	struct stat status;

	if (file->tried)
		return file->module;
	file->tried = true;
	if (!stat(object.path, &status) && S_ISREG(status.st_mode))
		file->session = dwfl_begin(&callbacks);
	if (!file->session)
		return NULL;
	file->module = dwfl_report_elf(file->session, object.path, object.path, -1, 0, true);
	dwfl_report_end(file->session, NULL, NULL);
	if (file->module && !is_same_build(file->module, &object))
		file->module = NULL;
	return file->module;
}

struct place {
	const char *function;
	const char *file;
	int line;
};

static void push_frame(json_object *frames, struct place place, const char *library,
		       uint64_t offset)
{
	json_object *frame = pp_push_object(frames);

	pp_put_text(frame, "function", place.function);
	pp_put_text(frame, "file", place.file);
	pp_put_number(frame, "line", (struct pp_optional){ place.line > 0, place.line });
	pp_put_text(frame, "library", library);
	pp_put_number(frame, "offset", pp_known(offset));
}

/* Where the function of @inlined was called. */
static struct place caller_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Word file = 0, line = 0;
	Dwarf_Attribute attribute;
	Dwarf_Files *files;

	dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file);
	dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
	return (struct place){ .file = dwarf_getsrcfiles(unit, &files, NULL) ?
					       NULL :
					       dwarf_filesrc(files, file, NULL, NULL),
			       .line = (int)line };
}

/* One address gives a frame for each function that was inlined there, and one for their host. */
static void add_frames(json_object *frames, Dwfl_Module *module, const char *library,
		       uint64_t address)
{
	Dwarf_Die *unit = NULL, *scopes = NULL, *chain = NULL;
	struct place place = {};
	Dwarf_Addr bias;
	int depth = 0;

	if (module) {
		place.file = dwfl_lineinfo(dwfl_module_getsrc(module, address), NULL, &place.line,
					   NULL, NULL, NULL);
		unit = dwfl_module_addrdie(module, address, &bias);
	}
	if (unit && dwarf_getscopes(unit, address - bias, &scopes) > 0)
		depth = dwarf_getscopes_die(scopes, &chain);
	for (int i = 0; i < depth; i++) {
		if (dwarf_tag(&chain[i]) != DW_TAG_inlined_subroutine)
			continue;
		place.function = dwarf_diename(&chain[i]);
		push_frame(frames, place, library, address);
		place = caller_of(unit, &chain[i]);
	}
	place.function = module ? dwfl_module_addrname(module, address) : NULL;
	push_frame(frames, place, library, address);
	free(chain);
	free(scopes);
}

static void put_library(json_object *item, const struct pp_trace_object *object)
{
	char id[2 * sizeof(object->build_id) + 1] = "";

	for (size_t i = 0; i < object->build_id_size; i++)
		pp_append(id, sizeof(id), "%02x", object->build_id[i]);
	pp_put_text(item, "library_path", object->path);
	pp_put_text(item, "build_id", id);
}

json_object *symbols_describe(struct symbols *symbols, uint32_t number)
{
	struct pp_trace_stack stack;
	json_object *item, *frames;
	char key[16];

	snprintf(key, sizeof(key), "%" PRIu32, number);
	if (!number || pp_get(symbols->described, key))
		return pp_get(symbols->described, key);
	stack = symbols->sites->stacks[(number - 1) % PP_TRACE_STACKS];
	stack.call[sizeof(stack.call) - 1] = '\0';
	item = pp_put_object(symbols->described, key);
	pp_put_text(item, "call", stack.call);
	frames = pp_put_array(item, "backtrace");
	for (size_t i = 0; i < PP_TRACE_FRAMES && stack.frames[i].object; i++) {
		struct pp_trace_object object = object_of(symbols, stack.frames[i].object);

		if (!i)
			put_library(item, &object);
		add_frames(frames, module_of(symbols, stack.frames[i].object),
			   basename(object.path), stack.frames[i].address);
	}
	return item;
}
