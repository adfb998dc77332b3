function [file, folder, filter] = uigetfile(varargin)
  file = bm_answer('file');
  folder = [bm_state().home '/'];
  filter = 1;
end
