function loaded = load(varargin)
  state = bm_state();
  words = bm_plain(varargin{:});
  is_option = strncmp(words, '-', 1);
  options = words(is_option);
  words = [words(~is_option), {'matlab.mat'}(all(is_option))];
  wanted = words(2:end);
  [is_data, variable] = bm_data_file(words{1});

  if is_data
    if nargout
      names = [state.fields, {variable}(isempty(state.fields))];
    else
      % The script may know the matrix by any of its names, but one that it has set itself stays.
      names = {variable};
      for name = state.provided
        if ~evalin('caller', ['exist(''' name{1} ''', ''var'')'])
          names(end + 1) = name;
        end
      end
    end
    if any(ismember(wanted, state.names))
      names = intersect(wanted, state.names);
    end
    contents = saved_beside_matrix(words{1}, state);
    for name = names(:)'
      contents.(name{1}) = state.matrix;
    end
  else
    file = bm_find_file(words{1}, '.mat');
    try
      contents = builtin('load', options{:}, file, wanted{:});
    catch
      bm_unsupported(['reading ' words{1}]);
    end
    if ~isempty(state.names) && isfield(contents, state.names{1})
      contents.(state.names{1}) = state.matrix;  % a stand-in under another file name
    end
  end

  if nargout
    loaded = contents;
  elseif isstruct(contents)
    for name = fieldnames(contents)'
      assignin('caller', name{1}, contents.(name{1}));
    end
  else
    [~, name] = fileparts(file);
    assignin('caller', name, contents);
  end
end

function contents = saved_beside_matrix(file, state)
  % The run's own `save` may have put results into a data file.
  contents = struct();
  try
    saved = builtin('load', bm_find_file(file, '.mat'));
    saved = rmfield(saved, intersect(fieldnames(saved), state.names));
    contents = saved;
  end
end
