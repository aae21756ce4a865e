# The variables through which Python and Node load our hooks. Whatever else they hold is kept.

__cs_python=$__cs_home/python
__cs_node="--require \"$__cs_home/node/preload.cjs\""

__cs_add_hooks() {
    [[ ${PYTHONPATH-} == "$__cs_python"* ]] || export PYTHONPATH=$__cs_python${PYTHONPATH:+:$PYTHONPATH}
    [[ ${NODE_OPTIONS-} == *"$__cs_node"* ]] || export NODE_OPTIONS=$__cs_node${NODE_OPTIONS:+ $NODE_OPTIONS}
}

__cs_remove_hooks() {
    if [[ ${PYTHONPATH-} == "$__cs_python" ]]; then unset PYTHONPATH; fi
    if [[ ${NODE_OPTIONS-} == "$__cs_node" ]]; then unset NODE_OPTIONS; fi
    if [[ ${PYTHONPATH-} ]]; then PYTHONPATH=${PYTHONPATH//"$__cs_python:"} PYTHONPATH=${PYTHONPATH%":$__cs_python"}; fi
    if [[ ${NODE_OPTIONS-} ]]; then NODE_OPTIONS=${NODE_OPTIONS//"$__cs_node "}; fi
}
