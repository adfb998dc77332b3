function [is_data, variable] = bm_data_file(file)
  % Whether `file` is one that the grader replaces, in any folder, and which variable it holds.
  state = bm_state();
  name = regexprep(file, '^.*[/\\]|^\s+|\s+$', '');
  found = find(strcmpi(name, state.data_files) | strcmpi([name '.mat'], state.data_files), 1);
  is_data = ~isempty(found);
  variable = '';
  if is_data
    variable = state.names{min(found, end)};
  end
end
