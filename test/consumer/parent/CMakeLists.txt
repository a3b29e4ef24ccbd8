# A user's library, which adds thrust_ext as a subdirectory and exports itself.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES NONE)

set(THRUST_EXT_INSTALL ON)
add_subdirectory(${LIBRARY} thrust_ext)
add_library(parent INTERFACE)
target_link_libraries(parent INTERFACE thrust_ext::thrust_ext)
install(TARGETS parent EXPORT parent)
install(EXPORT parent DESTINATION parent)
