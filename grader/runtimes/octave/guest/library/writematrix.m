function writematrix(values, file, varargin)
  try
    dlmwrite(bm_path(file), values, 'precision', 15);
  end
end
