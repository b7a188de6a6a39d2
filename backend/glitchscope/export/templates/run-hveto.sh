#!/bin/sh
# Run hveto on the {{ a.ifo }} triggers beside this script. Arguments go on to hveto, for example:
#   sh {{ a.ifo }}-run-hveto.sh --auxiliary-cache aux.lcf
set -eu
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd)

# hveto opens triggers only after moving to its output folder, so their path must be absolute,
# and a cache cannot hold a path with a space in it.
links=$(mktemp -d)
trap 'rm -r "$links"' EXIT
ln -s "$here/{{ a.trigger_file }}" "$links"
echo "$links/{{ a.trigger_file }}" >"$links/primary.lcf"

"${HVETO:-hveto}" {{ a.start }} {{ a.end }} --ifo {{ a.ifo }} \
    --primary-cache "$links/primary.lcf" \
    --analysis-segments "$here/{{ a.ifo }}-segments.xml" \
    --output-directory "$here/{{ a.ifo }}-results" \
    --config-file "$here/{{ a.ifo }}-hveto.ini" \
    "$@"
