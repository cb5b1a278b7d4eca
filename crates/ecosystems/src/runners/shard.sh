# shellcheck shell=bash
# What the shell scripts of the probe need to run one shard. $reports must name the probe's folder.

# read_shard WORD...: succeeds if the runner with this command line is to be split, and sets
# $shard_number and $shard_count.
read_shard() {
    local word
    # shellcheck disable=SC2154
    [[ -e $reports/shard && -n ${PITCREW_SHARD-unset} ]] || return
    { read -rd '' shard_number && read -rd '' shard_count; } <"$reports/shard"
    # The project splits this runner itself. A share of that share would lose tests.
    for word in "$@"; do
        [[ ${word##*[=:]} != "$shard_number/$shard_count" ]] || return
    done
}

# Prints those lines of its input that belong to the shard. The hash is the one that
# runners/shard.rs describes.
in_shard() {
    LC_ALL=C awk -v number="$shard_number" -v count="$shard_count" '
        BEGIN { for (byte = 1; byte < 256; byte++) value[sprintf("%c", byte)] = byte }
        {
            hash = 0
            for (at = 1; at <= length($0); at++) hash = (hash * 65599 + value[substr($0, at, 1)]) % 2147483647
            if (hash % count + 1 == number) print
        }'
}
