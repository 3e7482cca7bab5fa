# Run in the build folder: removes what `make install` put in place, and nothing of the user's.
file(STRINGS install_manifest.txt installed)
foreach(path IN LISTS installed)
    set(path "$ENV{DESTDIR}${path}")
    message(STATUS "Uninstalling ${path}")
    file(REMOVE "${path}")
    # Python would still import a package folder that was left behind, even an empty one.
    cmake_path(GET path PARENT_PATH folder)
    while(folder MATCHES "/dycocl(/[a-z_]+)*$" AND path MATCHES "\\.(py|safetensors|grc)$")
        file(REMOVE_RECURSE "${folder}/__pycache__")
        execute_process(COMMAND rmdir "${folder}" ERROR_QUIET)
        cmake_path(GET folder PARENT_PATH folder)
    endwhile()
endforeach()
