: treefence-start
__treefence_file=@SHELLS@/${CLAUDE_CODE_SESSION_ID-}/armed
if [ "${TREEFENCE_SHELL-}" != $$ ] && [ -e "$__treefence_file" ] && [ -x @BINARY@ ]; then
    for __treefence_file in "${__treefence_file%armed}"*; do
        case $__treefence_file in *.ticket) ;; *) continue ;; esac
        __treefence_call=${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}
        __treefence_line=${__treefence_call:0:400}
        case ${__treefence_line%%$'\n'*} in *treefence-"start")
            exec @BINARY@ --shell @LIBRARY@ "${BASH:-${ZSH_ARGZERO:-zsh}}" "$__treefence_call" ;;
        esac
        case $__treefence_call in *treefence-"end"*)
            exec @BINARY@ --shell @LIBRARY@ "${BASH:-${ZSH_ARGZERO:-zsh}}" "$__treefence_call" rest \
                9<<<"$(eval @STATE@ 2>/dev/null)" ;;
        esac
    done
fi
: treefence-end
unset -v __treefence_call __treefence_file __treefence_line
