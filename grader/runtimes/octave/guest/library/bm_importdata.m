function contents = bm_importdata(file, varargin)
  if bm_data_file(file)
    contents = bm_state().matrix;
  elseif endsWith(lower(file), '.mat')
    contents = load(file);
    if numfields(contents) == 1
      contents = struct2cell(contents){1};
    end
  else
    contents = importdata(bm_find_file(file, ''), varargin{:});
  end
end
