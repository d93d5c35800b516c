/* SPDX-License-Identifier: MIT */
#ifndef PP_CHILD_H
#define PP_CHILD_H

/*
 * Fork a process that is killed when this one ends. Each gets its end of a socket for packets.
 * Returns the child's pid, 0 in the child, or a negative errno with a message.
 */
int pp_fork_child(int *socket);

#endif
