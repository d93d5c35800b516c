# SPDX-License-Identifier: MIT
O := build

all: user

include user/user.mk

clean:
	rm -rf $(O)

.PHONY: all clean
