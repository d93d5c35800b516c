/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PP_HOTPLUG_H
#define PP_HOTPLUG_H

int pp_hotplug_watch_channels(void);
int pp_hotplug_init(void);
void pp_hotplug_exit(void);

#endif
