// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parse.h"

#define DIGITS "0123456789"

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
	if (!hex && *text == '0' && number > 7)
		return pp_fail(-EINVAL, "'%s' could be octal, decimal or hex; %s", text,
			       "leave out the leading zeros, or start it with 0x");
	if (errno || number > (uint64_t)INT64_MAX >> shift)
		return pp_fail(-ERANGE, "'%s' is too large; sizes end below 2^63", text);
	*size = number << shift;
	return 0;
}

int pp_parse_address(const char *text, uint64_t *address)
{
	char *end;

	errno = 0;
	*address = strtoull(text, &end, 16);
	if (strncasecmp(text, "0x", 2) != 0 || *end || errno)
		return pp_fail(-EINVAL, "'%s' is not a pointer; write it like 0xff00000040001000",
			       text);
	return 0;
}

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t");
}

static int append_word(char expanded[PP_LIST_SIZE], const char *word)
{
	if (strlen(expanded) + strlen(word) + 2 > PP_LIST_SIZE)
		return pp_fail(-E2BIG, "the list is too long; take larger steps, or split the run");
	pp_append(expanded, PP_LIST_SIZE, "%s,", word);
	return 0;
}

/* A decimal number as it is written. */
struct numeral {
	const char *text;
	int digits; /* 0 if @text starts with no such number */
	uint64_t value; /* without its unit */
	char unit; /* a letter of unit_letters, or 0 */
	bool bare; /* not even a B follows */
};

static struct numeral numeral_at(const char *text)
{
	struct numeral numeral = { text, (int)strspn(text, DIGITS) };
	const char *rest = text + numeral.digits + strspn(text + numeral.digits, " ");
	const char *letter = *rest ? strchr(unit_letters, toupper((unsigned char)*rest)) : NULL;

	if (!numeral.digits || !strncasecmp(text, "0x", 2))
		return (struct numeral){ text };
	numeral.value = strtoull(text, NULL, 10);
	if (letter)
		numeral.unit = *letter;
	numeral.bare = !isalpha((unsigned char)*rest);
	return numeral;
}

/* In "4-64K" and "4,64K", the unit may be meant for both. In "512-4K" it cannot be. */
static int check_shared_unit(struct numeral first, struct numeral second)
{
	if (!first.bare || !first.value || !second.unit || first.value >= second.value)
		return 0;
	return pp_fail(-EINVAL, "%.*s has no unit, but the next number has; write %.*s%c or %.*sB",
		       first.digits, first.text, first.digits, first.text, second.unit,
		       first.digits, first.text);
}

static bool is_power_of_two(uint64_t number)
{
	return number && !(number & (number - 1));
}

/* Nobody means 64128 by "64,128", or 128 by "0,128". */
static bool looks_like_thousands(struct numeral left, struct numeral right)
{
	if (right.digits != 3)
		return false;
	return *right.text == '0' ||
	       (left.bare && left.value && left.digits <= 3 &&
		!(is_power_of_two(left.value) && is_power_of_two(right.value)));
}

static bool looks_like_fraction(struct numeral left, struct numeral right)
{
	return left.bare && right.unit &&
	       (right.value == 5 || right.value == 25 || right.value == 75);
}

/* Whether the comma at @comma in @list could be read in another way than between two values. */
static int check_comma(const char *list, const char *comma)
{
	struct numeral left, right = numeral_at(comma + 1);
	const char *start = comma;

	while (start > list && isalnum((unsigned char)start[-1]))
		start--;
	left = numeral_at(start);
	if (looks_like_thousands(left, right))
		return pp_fail(-EINVAL,
			       "',%.3s' looks like thousands, but commas separate values; %s",
			       right.text,
			       "write 65536 or 64K for one value, and 65B,536B for two");
	if (looks_like_fraction(left, right))
		return pp_fail(-EINVAL,
			       "',%.*s' looks like a fraction, but commas separate values; %s",
			       right.digits, right.text,
			       "write 1536K for one value, and 1B,5M for two");
	/* A list often starts with the smallest size there is. */
	if (left.value == 1)
		return 0;
	return check_shared_unit(left, numeral_at(comma + 1 + strspn(comma + 1, " ")));
}

/* @dash is where the two ends of @word part. */
static int expand_range(char *word, char *dash, char expanded[PP_LIST_SIZE])
{
	char *end = dash + (*dash == '.' ? 2 : 1), *step_text = strchr(end, ':');
	uint64_t size = 0, last = 0, step = 0;
	int err;

	*dash = '\0';
	if (step_text)
		*step_text++ = '\0';
	err = pp_parse_size(trim(word), &size) ?: pp_parse_size(trim(end), &last);
	if (!err && step_text)
		err = pp_parse_size(trim(step_text), &step);
	err = err ?: check_shared_unit(numeral_at(trim(word)), numeral_at(trim(end)));
	if (err)
		return err;
	if (size > last)
		return pp_fail(-EINVAL, "it goes down; put the smaller end first");
	if (step_text ? !step : !size)
		return pp_fail(-EINVAL, "it never ends; give it a step above 0, as in 0..16K:4K");

	for (; !err && size < last; size += step ?: size)
		err = append_word(expanded, pp_size_word(size).text);
	return err ?: append_word(expanded, pp_size_word(last).text);
}

static int expand_word(const char *text, size_t length, char expanded[PP_LIST_SIZE])
{
	char copy[PP_LIST_SIZE], *word, *dash;
	int err;

	snprintf(copy, sizeof(copy), "%.*s", (int)length, text);
	word = trim(copy);
	dash = strstr(word, "..") ?: strchr(word, '-');
	if (!dash || dash == word)
		return append_word(expanded, word);
	err = expand_range(word, dash, expanded);
	return err ? pp_fail(err, "range '%.*s': %s", (int)length, text, peerprobe_error()) : 0;
}

int pp_expand_ranges(const char *list, char expanded[PP_LIST_SIZE])
{
	for (const char *comma = list; (comma = strchr(comma, ',')); comma++)
		if (check_comma(list, comma))
			return -EINVAL;

	*expanded = '\0';
	do {
		size_t length = strcspn(list, ",");
		int err = expand_word(list, length, expanded);

		if (err)
			return err;
		list += length;
	} while (*list++);
	expanded[strlen(expanded) - 1] = '\0';
	return 0;
}

/* 0 if the @length letters at @text are no unit. */
static double seconds_in(const char *text, size_t length)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "seconds", 1 },	 { "secs", 1 },	  { "minutes", 60 }, { "mins", 60 },
		      { "hours", 3600 }, { "hrs", 3600 }, { "days", 86400 } };

	for (size_t i = 0; length && i < ARRAY_SIZE(units); i++)
		if (!strncasecmp(text, units[i].name, length))
			return units[i].seconds;
	return 0;
}

int pp_parse_duration(const char *text, uint64_t *ns)
{
	const char *at = text + strspn(text, " ");
	double seconds = 0, unit = 0;

	while (isdigit((unsigned char)*at) || *at == '.') {
		size_t digits = strspn(at, DIGITS "."), letters = 0;
		char *end;
		double number = strtod(at, &end);

		unit = 0;
		if (end != at + digits)
			break;
		at = end + strspn(end, " ");
		while (isalpha((unsigned char)at[letters]))
			letters++;
		unit = seconds_in(at, letters);
		if (!unit)
			break;
		seconds += number * unit;
		at += letters + strspn(at + letters, " ");
	}
	if (*at || !unit)
		return pp_fail(-EINVAL,
			       "'%s' is not a time with its unit; write it like 30s, 10m or 8h",
			       text);
	if (seconds < 0.001 || seconds > 365.0 * 86400)
		return pp_fail(-ERANGE, "'%s' is out of range; give more than 0s, and up to 365d",
			       text);
	*ns = (uint64_t)(seconds * PP_NS_PER_SECOND);
	return 0;
}

int pp_parse_seed(const char *text, uint64_t *seed)
{
	char *end;

	errno = 0;
	*seed = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*text) || *end || errno || *seed > INT64_MAX)
		return pp_fail(-EINVAL, "'%s' is not a whole number from 0 to 2^63 - 1; %s", text,
			       "copy the seed from a report");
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

/* Only the domain varies in width. */
int pp_pci_compare(const char *a, const char *b)
{
	return (int)strlen(a) - (int)strlen(b) ?: strcmp(a, b);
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

struct pp_text pp_clock_text(uint64_t ns)
{
	uint64_t seconds = (ns + PP_NS_PER_SECOND / 2) / PP_NS_PER_SECOND, minutes = seconds / 60;
	struct pp_text clock = {};

	if (minutes >= 60)
		pp_append(clock.text, sizeof(clock.text), "%" PRIu64 ":", minutes / 60);
	pp_append(clock.text, sizeof(clock.text), "%0*d:%02d", minutes >= 60 ? 2 : 1,
		  (int)(minutes % 60), (int)(seconds % 60));
	return clock;
}
