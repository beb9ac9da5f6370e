# The script of PrivateLibraries.cmake. Each copy is a plain file named by its soname: a wheel cannot hold symlinks.
cmake_minimum_required(VERSION 3.25...4.3)

# with_dependencies(VARIABLE LIBRARY...): real paths.
function(with_dependencies variable)
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${ARGN} PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so"
        RESOLVED_DEPENDENCIES_VAR found)
    foreach(path IN LISTS found ARGN)
        file(REAL_PATH "${path}" path)
        list(APPEND paths "${path}")
    endforeach()
    list(REMOVE_DUPLICATES paths)
    set(${variable} ${paths} PARENT_SCOPE)
endfunction()

with_dependencies(at_start ${libraries})
with_dependencies(all ${libraries} ${delayed})
file(GLOB stale "${folder}/*.so*")
file(REMOVE "${folder}/none" ${stale})
file(MAKE_DIRECTORY "${folder}")
foreach(library IN LISTS all)
    execute_process(COMMAND "${CMAKE_OBJDUMP}" --private-headers "${library}" OUTPUT_VARIABLE headers)
    string(REGEX MATCH "SONAME +([^\n]+)" _ "${headers}")
    set(copy "${folder}/${CMAKE_MATCH_1}")
    execute_process(COMMAND "${strip}" --strip-unneeded "${library}" -o "${copy}" COMMAND_ERROR_IS_FATAL ANY)
    # The loader tries each hwcaps folder again for every other spelling, such as conda's `$ORIGIN/.`.
    if(headers MATCHES " R(UN)?PATH ")
        file(RPATH_SET FILE "${copy}" NEW_RPATH "$ORIGIN")
    endif()
    if(library IN_LIST at_start)
        execute_process(COMMAND "${prebind}" "${copy}" COMMAND_ERROR_IS_FATAL ANY)
    endif()
endforeach()
