case "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}" in *__treefence_dir*)
    if [ "${TREEFENCE_SHELL-}" != $$ ] && [ -x @BINARY@ ]; then
        __treefence_dir=$PWD
        while [ -n "$__treefence_dir" ] && [ ! -f "$__treefence_dir/.git" ]; do
            __treefence_dir=${__treefence_dir%/*}
        done
        if [ -n "$__treefence_dir" ] || [ -d @COPIES@ ]; then
            exec @BINARY@ --shell @ARMED@ "${BASH:-${ZSH_ARGZERO:-zsh}}" "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}"
        fi
        unset __treefence_dir
    fi
    ;;
esac
