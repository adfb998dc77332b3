function found = bm_find_file(given, suffix)
  % A file to read. One that is named by its path on the student's machine is sought in their folders.
  name = regexprep(given, '^.*[/\\]', '');
  folders = [{'.'}, bm_state().file_folders];
  for candidate = [{given}, strcat(folders, '/', {name})]
    for ending = {suffix, ''}
      found = bm_path([candidate{1} ending{1}]);
      if isfile(found)
        return
      end
    end
  end
  error('MATLAB:load:couldNotReadFile', 'Unable to find the file ''%s''.', given);
end
