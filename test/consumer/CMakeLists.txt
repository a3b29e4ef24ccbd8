# A user's project, which gets thrust_ext from a git URL if one is given and from an install otherwise.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(thrust_ext GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(thrust_ext)
  get_directory_property(extras DIRECTORY ${thrust_ext_SOURCE_DIR} SUBDIRECTORIES)
else()
  find_package(thrust_ext 0.1 CONFIG REQUIRED)
endif()

foreach(property IN ITEMS INTERFACE_COMPILE_OPTIONS INTERFACE_COMPILE_DEFINITIONS INTERFACE_LINK_OPTIONS)
  get_target_property(forced thrust_ext::thrust_ext ${property})
  if(forced OR extras)
    message(FATAL_ERROR "thrust_ext brings more than its headers: ${forced} ${extras}")
  endif()
endforeach()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE thrust_ext::thrust_ext)
target_compile_definitions(consumer PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_include_directories(consumer PRIVATE ${OWN_CCCL})
