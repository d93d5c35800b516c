# SPDX-License-Identifier: MIT
VERSION := 0.1.0
O := build

all: user

include user/user.mk

clean:
	rm -rf $(O)

.PHONY: all clean
