function previous = cd(folder)
  if nargout || ~nargin
    previous = pwd();
  end
  if nargin
    folder = bm_path(folder);
    if isfolder(folder)
      builtin('cd', folder);
    end  % otherwise it is a folder on the student's machine, or an empty one that the zip left out
  end
end
