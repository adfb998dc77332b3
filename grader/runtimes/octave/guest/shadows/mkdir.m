function [made, message, identifier] = mkdir(varargin)
  folder = bm_path(strjoin(bm_plain(varargin{:}), '/'));
  for stop = [find(folder == '/'), numel(folder)]
    [~, message, identifier] = __mkdir__(folder(1:stop));
  end
  if nargout
    made = isfolder(folder);
  end
end
