function addpath(varargin)
  % Every folder that holds M-files is on the path already, but this decides between files of one name.
  state = bm_state();
  for given = bm_plain(varargin{:})
    if ischar(given{1})
      folders = regexp(given{1}, pathsep, 'split');
      for k = numel(folders):-1:1
        folder = canonicalize_file_name(bm_path(folders{k}));
        if any(strcmp(folder, state.folders))
          builtin('addpath', folder);
        end
      end
    end
  end
end
