# The programs look for these in share/tosaref, beside their own folder.
set(shipped tosaref_targets known_failures)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tosaref)
foreach(folder IN LISTS shipped)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/tosaref/${folder}
       SYMBOLIC)
endforeach()
install(DIRECTORY ${shipped} DESTINATION share/tosaref PATTERN __pycache__ EXCLUDE)
