// SPDX-License-Identifier: MIT
/* A bench run's figures by size. Both axes are logarithmic, as both span many powers. */
#include "base/parse.h"
#include "report.h"
#include "report/html.h"

#define WIDTH 880
#define HEIGHT 300
#define LEFT 80
#define RIGHT (WIDTH - 170)
#define TOP 12
#define BOTTOM (HEIGHT - 42)
#define MAX_SERIES 4
#define MAX_SIZE_TICKS 10
#define LARGEST_VALUE 1e18

struct series {
	const char *label;
	const char *value;
	/* Only the items that have these values, if any. */
	const char *engine;
	const char *direction;
};

struct plot {
	const char *title;
	const char *list;
	const char *attach; /* only the items that have it, if any */
	const char *const *units; /* each 1000 times the one before */
	const struct series *series;
	const char *value; /* the key to plot, unless each series has its own */
};

/* In powers of 2. */
struct axes {
	double left, right, bottom, top;
	double lowest; /* the power of 10 at the bottom */
};

static const char *const rates[] = { "B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL };
static const char *const times[] = { "ns", "us", "ms", "s", NULL };

static const struct series movers[MAX_SERIES] = {
	{ "DMA read", NULL, "dma", "read" },
	{ "DMA write", NULL, "dma", "write" },
	{ "CPU read", NULL, "cpu", "read" },
	{ "CPU write", NULL, "cpu", "write" },
};

static const struct series own_movers[MAX_SERIES] = {
	{ "RDMA read", NULL, "rdma", "read" },
	{ "RDMA write", NULL, "rdma", "write" },
	{ "GPU read", NULL, "gpu", "read" },
	{ "GPU write", NULL, "gpu", "write" },
};

static const struct series stages[MAX_SERIES] = {
	{ "attach", "attach_ns" },
	{ "pin", "pin_ns" },
	{ "map", "map_ns" },
	{ "unmap", "unmap_ns" },
};

static const struct plot plots[] = {
	{ "Bandwidth", "transfers", NULL, rates, movers, "bytes_per_second" },
	{ "Latency", "transfers", NULL, times, movers, "latency_ns" },
	{ "Bandwidth", "transfers", NULL, rates, own_movers, "bytes_per_second" },
	{ "Latency", "transfers", NULL, times, own_movers, "latency_ns" },
	{ "Cost of an import", "imports", "", times, stages },
	{ "Cost of a dynamic import", "imports", "dynamic", times, stages },
	{ "Cost of a pinned import", "imports", "pinned", times, stages },
	{ "Cost of a static import", "imports", "static", times, stages },
};

/* For 1 and above, to a thousandth. It spares the library libm. */
static double binary_log(double value)
{
	double power = 0;

	while (value >= 2) {
		value /= 2;
		power++;
	}
	for (int bit = 2; bit <= 4096; bit *= 2) {
		value *= value;
		if (value >= 2) {
			value /= 2;
			power += 1.0 / bit;
		}
	}
	return power;
}

/* 0 unless @item is a point of the series that a logarithmic axis can show. */
static double value_of(const struct plot *plot, const struct series *series, json_object *item)
{
	double value = pp_get_real(item, plot->value ?: series->value);

	if ((plot->attach && !pp_text_is(item, "attach", plot->attach)) ||
	    (series->engine && !pp_text_is(item, "engine", series->engine)) ||
	    (series->direction && !pp_text_is(item, "direction", series->direction)))
		return 0;
	return pp_get_number(item, "size") > 0 && value >= 1 && value <= LARGEST_VALUE ? value : 0;
}

static struct pp_text with_unit(double value, const char *const *units)
{
	struct pp_text result;

	while (value >= 999.5 && units[1]) {
		value /= 1000;
		units++;
	}
	snprintf(result.text, sizeof(result.text), "%.3g %s", value, *units);
	return result;
}

/* False if there is no point to plot. */
static bool fit_axes(struct axes *axes, const struct plot *plot, json_object *items)
{
	double low = LARGEST_VALUE, high = 0, highest;
	uint64_t smallest = UINT64_MAX, largest = 0;

	for (size_t i = 0; i < pp_length(items) * MAX_SERIES; i++) {
		json_object *item = pp_item(items, i / MAX_SERIES);
		double value = value_of(plot, &plot->series[i % MAX_SERIES], item);

		if (!value)
			continue;
		low = value < low ? value : low;
		high = value > high ? value : high;
		smallest = pp_min(smallest, pp_get_number(item, "size"));
		largest = pp_max(largest, pp_get_number(item, "size"));
	}
	if (!largest)
		return false;

	axes->lowest = 1;
	while (axes->lowest * 10 <= low)
		axes->lowest *= 10;
	highest = axes->lowest * 10;
	while (highest < high)
		highest *= 10;
	axes->bottom = binary_log(axes->lowest);
	axes->top = binary_log(highest);
	axes->left = (int)binary_log((double)smallest) - 0.5;
	axes->right = binary_log((double)largest) + 0.5;
	return true;
}

static double x_of(const struct axes *axes, uint64_t size)
{
	return LEFT + (RIGHT - LEFT) * (binary_log((double)size) - axes->left) /
			      (axes->right - axes->left);
}

static double y_of(const struct axes *axes, double value)
{
	return BOTTOM -
	       (BOTTOM - TOP) * (binary_log(value) - axes->bottom) / (axes->top - axes->bottom);
}

static void print_axes(struct pp_page *page, const struct axes *axes, const struct plot *plot)
{
	int first = (int)(axes->left + 1), last = (int)pp_min((uint64_t)axes->right, 62);
	double value = axes->lowest;

	while (y_of(axes, value) > TOP - 1) {
		double y = y_of(axes, value);

		pp_print(page, "<path class=\"rule\" d=\"M%d %.1fH%d\"/>", LEFT, y, RIGHT);
		pp_print(page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
			 LEFT - 8, y + 4, with_unit(value, plot->units).text);
		value *= 10;
	}
	for (int power = first; power <= last; power += (last - first) / MAX_SIZE_TICKS + 1) {
		double x = x_of(axes, UINT64_C(1) << power);

		pp_print(page, "<path class=\"rule\" d=\"M%.1f %dV%d\"/>", x, TOP, BOTTOM + 4);
		pp_print(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", x,
			 BOTTOM + 18, pp_size_text(UINT64_C(1) << power).text);
	}
	pp_print(page, "<text class=\"dim\" x=\"%d\" y=\"%d\" text-anchor=\"middle\">size</text>\n",
		 (LEFT + RIGHT) / 2, HEIGHT - 4);
}

static int compare_sizes(const void *first, const void *second)
{
	int64_t a = pp_get_number(*(json_object *const *)first, "size");
	int64_t b = pp_get_number(*(json_object *const *)second, "size");

	return (a > b) - (a < b);
}

static void print_series(struct pp_page *page, const struct axes *axes, const struct plot *plot,
			 size_t index, json_object *items)
{
	const struct series *series = &plot->series[index];
	size_t legend = TOP + 10 + 22 * index, points = 0;

	pp_print(page, "<g class=\"s%zu\"><polyline points=\"", index);
	for (size_t i = 0; i < pp_length(items); i++) {
		double value = value_of(plot, series, pp_item(items, i));

		if (value)
			pp_print(page, "%.1f,%.1f ",
				 x_of(axes, pp_get_number(pp_item(items, i), "size")),
				 y_of(axes, value));
	}
	pp_print(page, "\"/>\n");
	for (size_t i = 0; i < pp_length(items); i++) {
		double value = value_of(plot, series, pp_item(items, i));
		uint64_t size = pp_get_number(pp_item(items, i), "size");

		if (!value)
			continue;
		pp_print(page, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\">", x_of(axes, size),
			 y_of(axes, value));
		pp_print(page, "<title>%s, %s: %s</title></circle>\n", series->label,
			 pp_size_text(size).text, with_unit(value, plot->units).text);
		points++;
	}
	if (points) {
		pp_print(page, "<polyline points=\"%d,%zu %d,%zu\"/>", RIGHT + 20, legend,
			 RIGHT + 56, legend);
		pp_print(page, "<text x=\"%d\" y=\"%zu\">%s</text>", RIGHT + 64, legend + 4,
			 series->label);
	}
	pp_print(page, "</g>\n");
}

static void print_plot(struct pp_page *page, const struct plot *plot, json_object *items,
		       bool simulated)
{
	struct axes axes;

	if (!fit_axes(&axes, plot, items))
		return;
	json_object_array_sort(items, compare_sizes);
	pp_html_element(page, "h2", "%s%s", plot->title, simulated ? " (simulated)" : "");
	pp_print(page, "<figure class=\"wide\"><svg class=\"plot\" viewBox=\"0 0 %d %d\">\n", WIDTH,
		 HEIGHT);
	print_axes(page, &axes, plot);
	for (size_t i = 0; i < MAX_SERIES; i++)
		print_series(page, &axes, plot, i, items);
	pp_print(page, "</svg><figcaption>Both axes are logarithmic.%s</figcaption></figure>\n",
		 simulated ? " The devices were simulated, so this says nothing of real ones." :
			     "");
}

void pp_bench_plots(struct pp_page *page, json_object *report)
{
	bool simulated = pp_get_flag(report, "simulated") ||
			 pp_get_flag(pp_get(report, "machine"), "simulated");

	for (size_t i = 0; i < ARRAY_SIZE(plots); i++) {
		json_object *items = pp_new_array();

		pp_push_all(items, pp_get(report, plots[i].list));
		print_plot(page, &plots[i], items, simulated);
		json_object_put(items);
	}
}
