# Sets the run path of `file` to `$ORIGIN` alone. conda's compiler adds its own prefix to every link.
file(RPATH_SET FILE "${file}" NEW_RPATH "$ORIGIN")
