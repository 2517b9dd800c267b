if [ -r @TABLE@ ]; then
    while IFS= read -r __treefence_line; do
        case $PWD/ in
            "${__treefence_line#* }"/*) ;;
            *) [ . -ef "${__treefence_line#* }" ] || continue ;;
        esac
        export TREEFENCE_PORT="${__treefence_line%% *}"
    done <@TABLE@
fi
unset -v __treefence_line
