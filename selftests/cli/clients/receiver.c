// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "receiver.h"

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static int channel;
static pid_t receiver;

static bool serve(void)
{
	union control control;
	struct order order;
	struct msghdr message = { NULL, 0,	  &(struct iovec){ &order, sizeof(order) },
				  1,	&control, sizeof(control) };
	void *answer;

	if (recvmsg(channel, &message, 0) <= 0)
		return false;
	if (order.fd)
		memcpy(&order.fd, CMSG_DATA(&control.header), sizeof(order.fd));
	answer = order.function(&order);
	return write(channel, &answer, sizeof(answer)) > 0;
}

void start_receiver(void)
{
	int pair[2];

	MUST(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair));
	receiver = fork();
	channel = pair[!receiver];
	close(pair[!!receiver]);
	if (receiver)
		return;
	open_gpu();
	open_nic();
	while (serve())
		;
	exit(0);
}

void stop_receiver(void)
{
	int status;

	MUST(receiver && (close(channel) || waitpid(receiver, &status, 0) < 0 || status));
}

void *remote(struct order order)
{
	union control control = { { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { NULL, 0,	  &(struct iovec){ &order, sizeof(order) },
				  1,	&control, order.fd ? sizeof(control) : 0 };
	void *answer = NULL;

	memcpy(CMSG_DATA(&control.header), &order.fd, sizeof(order.fd));
	MUST(sendmsg(channel, &message, 0) < 0 || read(channel, &answer, sizeof(answer)) <= 0);
	return answer;
}
