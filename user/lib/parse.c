// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parse.h"

static const char unit_letters[] = "KMGT";

/* How far a unit shifts a number, or -1 if it is no unit. */
static int unit_shift(const char *unit)
{
	const char *letter;

	if (!*unit || !strcasecmp(unit, "B"))
		return 0;
	letter = strchr(unit_letters, toupper((unsigned char)*unit++));
	if (!letter || (*unit && strcasecmp(unit, "B") != 0 && strcasecmp(unit, "iB") != 0))
		return -1;
	return 10 * (int)(letter - unit_letters + 1);
}

int pp_parse_size(const char *text, uint64_t *size)
{
	bool hex = !strncasecmp(text, "0x", 2);
	uint64_t number;
	char *unit;
	int shift;

	errno = 0;
	number = strtoull(text, &unit, hex ? 16 : 10);
	shift = unit_shift(unit + (*unit == ' '));
	if (!isdigit((unsigned char)*text) || shift < 0)
		return pp_fail(-EINVAL,
			       "'%s' is not a size; write it like 4096, 4K, 2MiB or 0x1000", text);
	if (errno || number > (uint64_t)INT64_MAX >> shift)
		return pp_fail(-ERANGE, "'%s' is too large; sizes end below 2^63", text);
	*size = number << shift;
	return 0;
}

int pp_parse_number(const char *text, int min, int max)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < min || number > max)
		return pp_fail(-EINVAL, "'%s' is not a number from %d to %d", text, min, max);
	return (int)number;
}

int pp_parse_choice(const char *text, const char *const *names)
{
	char valid[256] = "";

	for (int i = 0; names[i]; i++) {
		if (!strcasecmp(text, names[i]))
			return i;
		pp_append(valid, sizeof(valid), "%s%s", i ? ", " : "", names[i]);
	}
	return pp_fail(-EINVAL, "unknown value '%s'; choose from: %s", text, valid);
}

/* Read up to @digits hex digits that end with @end. */
static bool take_hex(const char **text, size_t digits, char end, unsigned long *value)
{
	size_t length = strspn(*text, "0123456789abcdefABCDEF");

	if (!length || length > digits || (*text)[length] != end)
		return false;
	*value = strtoul(*text, NULL, 16);
	*text += length + 1;
	return true;
}

bool pp_is_pci_address(const char *text, struct pp_text *address)
{
	bool has_domain = strchr(text, ':') != strrchr(text, ':');
	unsigned long domain = 0, bus, slot, function;
	const char *next = text;

	if ((has_domain && !take_hex(&next, 8, ':', &domain)) || !take_hex(&next, 2, ':', &bus) ||
	    !take_hex(&next, 2, '.', &slot) || !take_hex(&next, 1, '\0', &function) ||
	    slot > 0x1f || function > 7)
		return false;
	snprintf(address->text, sizeof(address->text), "%04lx:%02lx:%02lx.%lx", domain, bus, slot,
		 function);
	return true;
}

int pp_parse_pci_address(const char *text, struct pp_text *address)
{
	if (pp_is_pci_address(text, address))
		return 0;
	return pp_fail(-EINVAL, "'%s' is not a PCI address like 0000:03:00.0", text);
}

/* Divide by the largest unit that leaves a whole number, and return its letter or "". */
static struct pp_text reduce(uint64_t *size)
{
	struct pp_text unit = {};

	for (const char *letter = unit_letters; *letter && *size && !(*size % KIB); letter++) {
		*size /= KIB;
		unit.text[0] = *letter;
	}
	return unit;
}

struct pp_text pp_size_text(uint64_t size)
{
	struct pp_text unit = reduce(&size), result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 " %.1s%s", size, unit.text,
		 *unit.text ? "iB" : "B");
	return result;
}

struct pp_text pp_size_word(uint64_t size)
{
	struct pp_text unit = reduce(&size), result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 "%.1s", size, unit.text);
	return result;
}
