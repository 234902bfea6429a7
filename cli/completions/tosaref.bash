# shellcheck shell=bash
# The commands and flags come from --help, so they are those of the program that is installed.

_tosaref() {
  local word=${COMP_WORDS[COMP_CWORD]} choices="" command=()
  [[ ${1##*/} != tosaref ]] || command=("${COMP_WORDS[1]}")
  if [[ ${#command[@]} == 1 && $COMP_CWORD == 1 ]]; then
    choices=$("$1" --help | sed -nE 's/^  ([a-z-]+) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$1" "${command[@]}" --help 2>/dev/null | sed -nE '/^  (-., |    )--/,$p' | grep -oE -e '--[a-z_]{2,}' | sort -u)
  fi
  # shellcheck disable=SC2207 # the bash of macOS has no mapfile
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _tosaref tosaref tosa_reference_model tosa_verify
