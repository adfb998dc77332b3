function contents = matfile(file, varargin)
  if nargin > 1
    bm_unsupported('writing through matfile');
  end
  contents = load(file);
end
