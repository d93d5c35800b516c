/* SPDX-License-Identifier: GPL-2.0 */
/* One open of /dev/peerprobe. The uAPI header documents each request. */
#ifndef PP_SESSION_H
#define PP_SESSION_H

#include <uapi/linux/peerprobe.h>

struct pp_session;

union pp_request {
	struct {
		u32 size;
		u32 flags;
	};
	struct peerprobe_ioc_info info;
	struct peerprobe_ioc_peer peer;
	struct peerprobe_ioc_distance distance;
	struct peerprobe_ioc_staging staging;
	struct peerprobe_ioc_import import;
	struct peerprobe_ioc_release release;
	struct peerprobe_ioc_map map;
	struct peerprobe_ioc_list list;
	struct peerprobe_ioc_transfer transfer;
};

struct pp_session *pp_session_create(void);
void pp_session_destroy(struct pp_session *session);

int pp_session_get_info(struct pp_session *session, union pp_request *arg);
int pp_session_set_peer(struct pp_session *session, union pp_request *arg);
int pp_session_get_distance(struct pp_session *session, union pp_request *arg);
int pp_session_create_staging(struct pp_session *session, union pp_request *arg);
int pp_session_import(struct pp_session *session, union pp_request *arg);
int pp_session_release(struct pp_session *session, union pp_request *arg);
int pp_session_map(struct pp_session *session, union pp_request *arg);
int pp_session_list_segments(struct pp_session *session, union pp_request *arg);
int pp_session_list_runs(struct pp_session *session, union pp_request *arg);
int pp_session_read(struct pp_session *session, union pp_request *arg);
int pp_session_write(struct pp_session *session, union pp_request *arg);

#endif
