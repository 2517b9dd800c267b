: treefence-start
__treefence_call=${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}
__treefence_file=@SHELLS@/${CLAUDE_CODE_SESSION_ID-}/armed
__treefence_state() {
    if [ -n "${ZSH_VERSION-}" ]; then
        # shellcheck disable=SC2016
        eval 'for __treefence_name in ${(k)parameters}; do
            case $__treefence_name:${parameters[$__treefence_name]} in
                __treefence_* | *:*special* | *:*readonly* | *:*export* | *:undefined) ;;
                *) typeset -p -- $__treefence_name ;;
            esac
        done
        typeset -p PATH FPATH; typeset -f; alias -L; alias -Ls; trap
        for __treefence_name in $(setopt); do print setopt $__treefence_name; done'
    else
        for __treefence_name in $(compgen -v); do
            case $__treefence_name in
                __treefence_* | _ | ASAN_OPTIONS | BASH* | DIRSTACK | EPOCH* | FUNCNAME | GROUPS) ;;
                HISTCMD | LD_PRELOAD | LINENO | PIPESTATUS | *RANDOM | SHLVL | TREEFENCE_*) ;;
                *) declare -p "$__treefence_name" ;;
            esac
        done
        echo 'shopt -s extglob'; declare -f; alias -p; trap -p; shopt -p; set +o
    fi
}
case $__treefence_call in *treefence-"end"*)
    if [ "${TREEFENCE_SHELL-}" != $$ ] && [ -e "$__treefence_file" ] && [ -x @BINARY@ ]; then
        for __treefence_file in "${__treefence_file%armed}"*; do
            case $__treefence_file:$__treefence_call in
                *.ticket:*$'\n'*treefence-"start"*)
                    exec @BINARY@ --shell @LIBRARY@ "${BASH:-${ZSH_ARGZERO:-zsh}}" \
                        ". /dev/fd/9 2>/dev/null; exec 9<&-${__treefence_call#*treefence-"end"}" \
                        9<<<"$(__treefence_state 2>/dev/null)" ;;
                *.ticket:*)
                    exec @BINARY@ --shell @LIBRARY@ "${BASH:-${ZSH_ARGZERO:-zsh}}" "$__treefence_call" ;;
            esac
        done
    fi ;;
esac
: treefence-end
unset -v __treefence_call __treefence_file; unset -f __treefence_state
