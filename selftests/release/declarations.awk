# SPDX-License-Identifier: GPL-2.0
# From a release's headers, write a program that prints every constant and struct layout in them.
# It must print the same whichever headers it is compiled with. It also repeats each prototype, so
# it does not compile if one has changed.
function show(label, expression) {
	printf "printf(\"%s: %%lld\\n\", (long long)(%s));\n", label, expression
}

BEGIN { print "#include <stdio.h>\n#include <peerprobe.h>\nint main(void) {" }
END { print "}" }

/^#define PEERPROBE_[A-Z0-9_]+ / { show($2, $2) }
/^\tPEERPROBE_/ { sub(/,/, ""); show($1, $1) }
/^[a-z].*\(/, /;$/ { print; next }

/^struct .* \{$/ { type = $1 " " $2; body = ""; next }
!type { next }

# A request carries its size, and so may grow. Nothing else may.
/^};/ {
	compare = type ~ /_ioc_/ ? " >= " : " == "
	show("size of " type " is kept", "sizeof(" type ")" compare "sizeof(struct {" body "})")
	type = ""
	next
}

{
	body = body $0
	field = $NF
	gsub(/^\*+|(\[.*)?;$/, "", field)
	# A later release may give reserved fields a meaning.
	if (field == "reserved")
		next
	print "{" $0
	show("offset of " type "." field, "offsetof(" type ", " field ")")
	show("type of " type "." field " is kept",
	     "__builtin_types_compatible_p(typeof(" field "), typeof(((" type " *)0)->" field "))")
	print "}"
}
