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
