cmake_minimum_required(VERSION 3.22)
# Nothing is compiled. So this asks Python for GNU Radio, and not find_package(Gnuradio), which
# would demand a C++ compiler and the headers of Boost.
project(gr-dycocl LANGUAGES NONE)
enable_testing()

find_program(DYCOCL_PYTHON python3 REQUIRED
    DOC "A Python that has GNU Radio and the dependencies in pyproject.toml")

set(metadata ${PROJECT_BINARY_DIR}/gr_dycocl.dist-info)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
execute_process(COMMAND ${DYCOCL_PYTHON} cmake/describe_package.py pyproject.toml ${metadata}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
# Lets Python find the package and its metadata before they are installed.
string(JOIN : uninstalled
    PYTHONPATH=${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR} $ENV{PYTHONPATH})

# CMake installs no Python packages, so it says now what would otherwise fail at the first run.
execute_process(
    COMMAND ${CMAKE_COMMAND} -E env ${uninstalled} ${DYCOCL_PYTHON} cmake/check_python.py
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failure)
if(failure)
    message(FATAL_ERROR
        "${DYCOCL_PYTHON} lacks what gr-dycocl needs. Install that, or run `./gr-dycocl demo` "
        "once, which makes an environment that has it, and configure with\n"
        "  -DDYCOCL_PYTHON=${PROJECT_SOURCE_DIR}/.venv/bin/python")
endif()

if(NOT GR_PYTHON_DIR)
    execute_process(COMMAND ${DYCOCL_PYTHON} cmake/python_dir.py ${CMAKE_INSTALL_PREFIX}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY
        OUTPUT_VARIABLE GR_PYTHON_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
set(examples share/gnuradio/examples/dycocl)
install(DIRECTORY python/ ${metadata} DESTINATION ${GR_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY grc/ DESTINATION share/gnuradio/grc/blocks FILES_MATCHING PATTERN "*.yml")
install(DIRECTORY examples/ recipes DESTINATION ${examples} PATTERN __pycache__ EXCLUDE)

cmake_path(ABSOLUTE_PATH GR_PYTHON_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
    OUTPUT_VARIABLE package_dir)
message(STATUS "gr-dycocl will go into ${package_dir}, and run with ${DYCOCL_PYTHON}")
configure_file(cmake/gr-dycocl.in gr-dycocl @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/gr-dycocl DESTINATION bin)

# One test for each folder, so that ctest shows progress, and can pick some or run them at once.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests tests/[a-z]*)
list(REMOVE_ITEM suites conftest.py)
foreach(suite IN LISTS suites)
    add_test(NAME ${suite} COMMAND ${DYCOCL_PYTHON} -m pytest tests/${suite}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${suite} PROPERTIES ENVIRONMENT "QT_QPA_PLATFORM=offscreen;${uninstalled}")
endforeach()

add_custom_target(uninstall COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/uninstall.cmake)
