# The commands and flags come from --help, so they are those of the program that is installed.

function __tosaref_flags
    set -l words (commandline -opc)
    $words[1..2] --help 2>/dev/null | sed -nE '/^  (-., |    )--/,$p' | grep -oE -e '--[a-z_]{2,}'
end

complete -c tosaref -f -n __fish_is_first_arg -a "(tosaref --help | string replace -rf '^  ([a-z-]+) +(.*)' '\$1'\t'\$2')"
complete -c tosaref -n 'not __fish_is_first_arg; and string match -q -- "-*" (commandline -ct)' -a '(__tosaref_flags)'
