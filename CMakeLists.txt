cmake_minimum_required(VERSION 3.22)
# Nothing is compiled, but GNU Radio's package file probes the C and C++ compilers.
project(gr-dycocl LANGUAGES C CXX)
enable_testing()

find_package(Gnuradio "3.10" REQUIRED)
include(GrPython)
# GNU Radio's package file overwrites PYTHON_EXECUTABLE, so that cannot serve as the option.
set(DYCOCL_PYTHON ${PYTHON_EXECUTABLE} CACHE FILEPATH "A Python that has GNU Radio and torch")

# CMake installs no Python packages, so it says now what would otherwise fail at the first run.
execute_process(
    COMMAND ${DYCOCL_PYTHON} ${PROJECT_SOURCE_DIR}/cmake/check_dependencies.py
            ${PROJECT_SOURCE_DIR}/pyproject.toml
    OUTPUT_VARIABLE missing OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(missing)
    message(FATAL_ERROR
        "${DYCOCL_PYTHON} lacks ${missing}. Install them, or run `./gr-dycocl --help` once "
        "and configure with -DDYCOCL_PYTHON=${PROJECT_SOURCE_DIR}/.venv/bin/python")
endif()

install(DIRECTORY python/ DESTINATION ${GR_PYTHON_DIR}
    FILES_MATCHING PATTERN "*.py" PATTERN "*.safetensors" PATTERN "__pycache__" EXCLUDE)
install(DIRECTORY grc/ DESTINATION share/gnuradio/grc/blocks FILES_MATCHING PATTERN "*.yml")
install(DIRECTORY examples/ DESTINATION share/gnuradio/examples/dycocl
    FILES_MATCHING PATTERN "*.grc")

cmake_path(ABSOLUTE_PATH GR_PYTHON_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
    OUTPUT_VARIABLE package_dir)
configure_file(cmake/gr-dycocl.in gr-dycocl @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/gr-dycocl DESTINATION bin)

add_test(NAME pytest COMMAND ${DYCOCL_PYTHON} -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(pytest PROPERTIES
    ENVIRONMENT "QT_QPA_PLATFORM=offscreen"
    ENVIRONMENT_MODIFICATION "PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/python")

add_custom_target(uninstall COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/uninstall.cmake)
